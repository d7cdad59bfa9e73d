# An assistant that has each kind of trouble that users report (model-labelled).
version: "3.1"
nlu:
- intent: greet
  examples: |
    - hello
    - hi there
    - good morning
    - hey
    - hi, how are you
    - hello again
    - good evening

- intent: praise
  examples: |
    - nice
    - that is great
    - very nice, thank you
    - cool, I am looking at it
    - good to know
    - I am glad to hear about it
    - thanks, I will read it later
    - 👍
    - lovely, I am thinking about that

- intent: book_trip
  examples: |
    - fly to [Oslo]{"entity": "city", "role": "to"}
    - book a flight to [Lima]{"entity": "city", "role": "to"}
    - trains to [Cairo]{"entity": "city", "role": "to"}
    - from [Oslo]{"entity": "city", "role": "from"} to [Lima]{"entity": "city", "role": "to"}
    - from [Cairo]{"entity": "city", "role": "from"} to [Oslo]{"entity": "city", "role": "to"} please
    - I want to go to [Cairo]{"entity": "city", "role": "to"} from [Lima]{"entity": "city", "role": "from"}
    - get me a ticket from [Lima]{"entity": "city", "role": "from"} to [Oslo]{"entity": "city", "role": "to"}
    - book [Lima]{"entity": "city", "role": "to"}
    - are there buses to [Oslo]{"entity": "city", "role": "to"}?
    - I leave from [Cairo]{"entity": "city", "role": "from"}
    - book a trip
    - travel to [New York]{"entity": "city", "role": "to"} tomorrow

- intent: set_home
  examples: |
    - I live in [Oslo](home_city)
    - my home is in [Lima](home_city)
    - I moved to [Cairo](home_city)
    - I am based in [Oslo](home_city) now
    - save [Lima](home_city) as my home town

- intent: ask_tax
  examples: |
    - what is the sales tax in the state of [Texas](state)
    - tax rate for [Ohio](state)
    - how high is the tax in [Utah](state)
    - taxes in [Maine](state) state
    - what is the state tax of [Iowa](state)

- intent: read_news
  examples: |
    - show me the [Daily Herald](paper)
    - headlines from the [Morning Post](paper)
    - open the [Evening Star](paper)
    - what does the [Tribune](paper) say today
    - read me the front page of the [Harbour Gazette](paper)
    - any news today

- intent: call
  examples: |
    - call [Ana](contact)
    - ring [Tom Berg](contact)
    - phone [Mum](contact) please
    - give [Lars](contact) a call
    - ring [the dentist](contact) now
    - call [Priya](contact)'s mobile
    - dial [Tom](contact)'s office
    - ring [Lars](contact)'s house
    - make a call

- intent: tell_skill
  examples: |
    - I know [Python](skill)
    - I know [Java](skill).
    - I am good at [SQL](skill)
    - I have worked with [Rust](skill) for years
    - my best language is [Go](skill)
    - I can write [Visual Basic](skill), a little

- intent: order
  examples: |
    - add [cheese](topping)
    - add [ham](topping) and [onions](topping)
    - with [olives](topping) [peppers](topping) and [tuna](topping)
    - add [bacon](topping) [corn](topping) and [basil](topping)
    - [mushrooms](topping), [cheese](topping)
    - put [tuna](topping), [ham](topping) and [corn](topping) on it
    - extra [basil](topping) please
    - I'd like a [large](size) pizza
    - one [small](size) pizza please
    - order a [family size](size) pizza
    - [onions](topping), [olives](topping)
    - add [peppers](topping) [mushrooms](topping)

- intent: ship
  examples: |
    - ship [2](amount)[kg](unit)
    - send a parcel of [10](amount)[lb](unit)
    - it weighs [7](amount) [kg](unit)
    - post a box of [300](amount)[g](unit)
    - the package is [12](amount)[oz](unit)
    - ship [40](amount)[kg](unit) of sand

- intent: lights_off
  examples: |
    - lights off
    - turn the lights off
    - switch off the lamp
    - make it dark
    - kill the lights please
    - no more light

- intent: play_music
  examples: |
    - play some [rock](genre)
    - play [folk](genre)
    - put on some [jazz](genre)
    - I want to hear [blues](genre)
    - play music
    - let's have some [soul](genre)

- intent: inform
  examples: |
    - [Maria Lopez](PERSON)
    - [Kenji](PERSON)
    - it's [Omar Haddad](PERSON)
    - my name is [Ingrid](PERSON)
    - ravi patel
    - [Hannah Whitlock](PERSON)
    - [Felix Amadi](PERSON)
    - [Joel Stern](PERSON)
    - 250
    - $40
    - 90 euros
    - sam@example.com
    - it is lee.w@example.org
    - ID-4471
    - X99201
    - 4 Mill Lane
    - a table for my [sister](person)

- intent: get_traffic
  examples:
  - text: traffic to [the game tomorrow](destination)
    metadata:
      tree: "[IN:get_traffic traffic to [SL:destination [IN:get_event [SL:event the game ] [SL:date tomorrow ] ] ] ]"
  - text: how is the traffic to [the festival tonight](destination)
    metadata:
      tree: "[IN:get_traffic how is the traffic to [SL:destination [IN:get_event [SL:event the festival ] [SL:date tonight ] ] ] ]"
  - text: are the roads clear to [the concert on Friday](destination)
    metadata:
      tree: "[IN:get_traffic are the roads clear to [SL:destination [IN:get_event [SL:event the concert ] [SL:date on Friday ] ] ] ]"
  - text: any jams on the way to [the match tonight](destination)
    metadata:
      tree: "[IN:get_traffic any jams on the way to [SL:destination [IN:get_event [SL:event the match ] [SL:date tonight ] ] ] ]"
  - text: traffic to [the parade on Sunday](destination)
    metadata:
      tree: "[IN:get_traffic traffic to [SL:destination [IN:get_event [SL:event the parade ] [SL:date on Sunday ] ] ] ]"
  - text: traffic to [Mum's house](destination)
    metadata:
      tree: "[IN:get_traffic traffic to [SL:destination [IN:get_home [SL:contact Mum]'s house ] ] ]"
  - text: how busy is the road to [Ana's house](destination)
    metadata:
      tree: "[IN:get_traffic how busy is the road to [SL:destination [IN:get_home [SL:contact Ana]'s house ] ] ]"
  - text: any jams near [Lars's house](destination)
    metadata:
      tree: "[IN:get_traffic any jams near [SL:destination [IN:get_home [SL:contact Lars]'s house ] ] ]"
  - text: traffic to [the airport](destination)
  - text: how is the traffic

- lookup: cities
  examples: |
    - Oslo
    - Lima
    - Cairo
    - New York
    - York
    - Nice
    - Of
    - Reading
    - Zürich
    - Tromsø
    - Quarnby
    - Bad Kissingen
    - Ouagadougou
