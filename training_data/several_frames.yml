# Several requests in one message (model-labelled). Each example stands under its first intent.
version: "3.1"

nlu:
- intent: lights_off
  examples:
  - text: turn off the lights and put on some [blues](genre)
    metadata:
      tree: "[IN:lights_off turn off the lights ] and [IN:play_music put on some [SL:genre blues ] ]"
  - text: switch off the [kitchen](room) light and turn on the [bedroom](room) one
    metadata:
      tree: "[IN:lights_off switch off the [SL:room kitchen ] light ] and [IN:lights_on turn on the [SL:room bedroom ] one ]"
  - text: lights out, good night
    metadata:
      tree: "[IN:lights_off lights out ] , [IN:goodbye good night ]"

- intent: lights_on
  examples:
  - text: turn on the [hallway](room) lights and call [Dad](contact)
    metadata:
      tree: "[IN:lights_on turn on the [SL:room hallway ] lights ] and [IN:call_contact call [SL:contact Dad ] ]"
  - text: lights on, play some [soul](genre) and tell me the weather
    metadata:
      tree: "[IN:lights_on lights on ] , [IN:play_music play some [SL:genre soul ] ] and [IN:get_weather tell me the weather ]"

- intent: play_music
  examples:
  - text: play [disco](genre) in the [garage](room) and then kill the lights
    metadata:
      tree: "[IN:play_music play [SL:genre disco ] in the [SL:room garage ] ] and then [IN:lights_off kill the lights ]"

- intent: call_contact
  examples:
  - text: ring [Priya](contact) and text [Tom](contact) that [I'm outside](message)
    metadata:
      tree: "[IN:call_contact ring [SL:contact Priya ] ] and [IN:send_message text [SL:contact Tom ] that [SL:message I'm outside ] ]"

- intent: get_weather
  examples:
  - text: what's the weather in [Rome](city) and how's the traffic to [the airport](destination)
    metadata:
      tree: "[IN:get_weather what's the weather in [SL:city Rome ] ] and [IN:get_traffic how's the traffic to [SL:destination the airport ] ]"

- intent: send_message
  examples:
  - text: send [Mum](contact) a text, then navigate to [the station](destination)
    metadata:
      tree: "[IN:send_message send [SL:contact Mum ] a text ] , then [IN:get_directions navigate to [SL:destination the station ] ]"

- intent: get_traffic
  examples:
  - text: check the traffic and also will it rain [today](date)
    metadata:
      tree: "[IN:get_traffic check the traffic ] and also [IN:get_weather will it rain [SL:date today ] ]"

- intent: add_contact
  examples:
  - text: add [Felix](contact) to my contacts and play some music
    metadata:
      tree: "[IN:add_contact add [SL:contact Felix ] to my contacts ] and [IN:play_music play some music ]"

- intent: greet
  examples:
  - text: good morning, put the [bathroom](room) light on
    metadata:
      tree: "[IN:greet good morning ] , [IN:lights_on put the [SL:room bathroom ] light on ]"
