version: "3.1"

rules:
# Rasa sees one intent for a message, so one action reads all of its requests.
- rule: act on every request
  steps:
  - or:
    - intent: greet
    - intent: goodbye
    - intent: thanks
    - intent: lights_on
    - intent: lights_off
    - intent: play_music
    - intent: get_weather
    - intent: call_contact
    - intent: send_message
    - intent: add_contact
    - intent: book_trip
    - intent: get_directions
    - intent: get_traffic
  - action: action_handle_requests

- rule: answer a question, and then act on whatever came with it
  steps:
  - intent: faq
  - action: utter_faq
  - action: action_handle_requests

- rule: book the trip once both cities are known
  condition:
  - active_loop: trip_form
  steps:
  - action: trip_form
  - active_loop: null
  - slot_was_set:
    - requested_slot: null
  - action: action_book_trip

- rule: say what we can do
  steps:
  - or:
    - intent: nlu_fallback
    - intent: inform
  - action: utter_default
