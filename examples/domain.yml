version: "3.1"

intents:
- greet
- goodbye
- thanks
- lights_on
- lights_off
- play_music
- get_weather
- call_contact
- send_message
- add_contact
- book_trip
- get_directions
- get_traffic
- faq
- inform

entities:
- city:
    roles: [from, to]
- contact
- date
- destination
- genre
- message
- room

slots:
  # This user's own contacts. `lexicon_slots` in the config makes them lexicon entries.
  own_contacts:
    type: list
    influence_conversation: false
    mappings:
    - type: custom
  from_city:
    type: text
    influence_conversation: false
    mappings:
    - type: from_entity
      entity: city
      role: from
      conditions: [{active_loop: trip_form}]
    - type: from_entity
      entity: city
      intent: inform
      conditions: [{active_loop: trip_form, requested_slot: from_city}]
  to_city:
    type: text
    influence_conversation: false
    mappings:
    - type: from_entity
      entity: city
      role: to
      conditions: [{active_loop: trip_form}]
    - type: from_entity
      entity: city
      intent: inform
      conditions: [{active_loop: trip_form, requested_slot: to_city}]

forms:
  trip_form:
    required_slots: [to_city, from_city]

actions:
- action_handle_requests
- action_book_trip
- validate_trip_form

responses:
  utter_ask_to_city:
  - text: Where would you like to go?
  utter_ask_from_city:
  - text: Where do you leave from?
  utter_default:
  - text: Sorry, I didn't get that. I can help with lights, music, weather, contacts and travel.

session_config:
  session_expiration_time: 60
  carry_over_slots_to_new_session: true
