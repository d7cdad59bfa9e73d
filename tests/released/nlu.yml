# Model-labelled. The released code trains on this, so it must stay readable by that code.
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
  - text: lights off and play [rock](genre)
    metadata:
      tree: "[IN:lights_off lights off ] and [IN:play_music play [SL:genre rock ] ]"
- intent: faq/hours
  examples: |
    - when do you open
    - opening hours
- intent: faq/name
  examples: |
    - who are you
- intent: play_music
  examples: |
    - play some [jazz](genre)
    - play [rock](genre)
    - put on some [folk](genre)
- intent: call_contact
  examples: |
    - call [Ana](contact)
    - call [Dad]{"entity": "contact", "value": "father"}
    - ring [Bo](contact) now
- intent: track_order
  examples: |
    - track [AB-123](order_id)
    - track [CD-456](order_id) please
- intent: book_trip
  examples: |
    - fly to [Oslo]{"entity": "city", "role": "to"}
    - fly to [NYC]{"entity": "city", "role": "to", "value": "New York"}
    - book a trip to [Cairo]{"entity": "city", "role": "to"} please
    - fly from [Lima]{"entity": "city", "role": "from"} to [Cairo]{"entity": "city", "role": "to"}
    - fly from [Oslo]{"entity": "city", "role": "from"} to [Lima]{"entity": "city", "role": "to"}
- intent: get_directions
  examples:
  - text: directions to [the station](destination)
  - text: directions to [Dad's house](destination)
    metadata:
      tree: "[IN:get_directions directions to [SL:destination [IN:get_home [SL:contact Dad ] 's house ] ] ]"
  - text: the way to [Ana's house](destination)
    metadata:
      tree: "[IN:get_directions the way to [SL:destination [IN:get_home [SL:contact Ana ] 's house ] ] ]"
- lookup: city
  examples: |
    - Oslo
    - Lima
    - Cairo
    - New York
    - Reading
    - Zürich
- synonym: New York
  examples: |
    - the big apple
- regex: order_id
  examples: |
    - [A-Z]{2}-\d{3}
