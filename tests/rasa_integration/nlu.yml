# A cut-down version of the example's data (model-labelled), which the tiny encoder can memorise.
version: "3.1"

nlu:
- intent: greet
  examples: |
    - hello
    - hi there
    - good morning
- intent: lights_off
  examples:
  - text: lights off
  - text: turn the lights off
  - text: make it dark
  - text: lights off and play some [jazz](genre)
    metadata:
      tree: "[IN:lights_off lights off ] and [IN:play_music play some [SL:genre jazz ] ]"
- intent: play_music
  examples: |
    - play some [jazz](genre)
    - play [rock](genre)
    - put on some [folk](genre)
- intent: call_contact
  examples: |
    - call [Ana](contact)
    - call [Dad](contact)
    - ring [Dad](contact) now
- intent: add_contact
  examples: |
    - add [Bo](contact) to my contacts
    - add [Kofi](contact) to my contacts
    - new contact [Bo](contact)
- intent: book_trip
  examples: |
    - book a trip
    - fly to [Oslo]{"entity": "city", "role": "to"}
    - fly to [NYC]{"entity": "city", "role": "to", "value": "New York"}
    - fly to [Atlantis]{"entity": "city", "role": "to"}
    - fly from [Lima]{"entity": "city", "role": "from"} to [Cairo]{"entity": "city", "role": "to"}
    - fly from [Oslo]{"entity": "city", "role": "from"} to [Lima]{"entity": "city", "role": "to"}
- intent: inform
  examples: |
    - [Oslo](city)
    - [Lima](city)
    - [Cairo](city)
- intent: get_directions
  examples:
  - text: directions to [the station](destination)
  - text: directions to [Dad's house](destination)
    metadata:
      tree: "[IN:get_directions directions to [SL:destination [IN:get_home [SL:contact Dad ] 's house ] ] ]"
  - text: the way to [Ana's house](destination)
    metadata:
      tree: "[IN:get_directions the way to [SL:destination [IN:get_home [SL:contact Ana ] 's house ] ] ]"
- intent: faq/hours
  examples: |
    - when do you open
    - opening hours
- intent: faq/name
  examples: |
    - who are you
    - your name

responses:
  utter_faq/hours:
  - text: Always.
  utter_faq/name:
  - text: A bot.
