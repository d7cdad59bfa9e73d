# Questions with fixed answers (model-labelled). The intent is `faq`, and the same pass picks the answer.
version: "3.1"

nlu:
- intent: faq/abilities
  examples: |
    - what can you do
    - how can you help me
    - what are you good for
    - list your features
    - what kind of things can I ask you

- intent: faq/privacy
  examples: |
    - do you record what I say
    - are you always listening
    - who can see my contacts
    - what happens to my data
    - is this conversation private

- intent: faq/luggage
  examples: |
    - how much luggage can I take
    - what's the baggage allowance
    - is a suitcase included in the ticket
    - how heavy may my bag be
    - do I pay extra for a second bag

- intent: faq/pets
  examples: |
    - can I bring my dog
    - are pets allowed on board
    - does my cat need a ticket
    - what are the rules for animals
    - may I travel with a puppy

responses:
  utter_faq/abilities:
  - text: I can switch lights, play music, check the weather, reach your contacts and book trips.
  utter_faq/privacy:
  - text: I keep only this conversation, and no other user sees your contacts.
  utter_faq/luggage:
  - text: Every ticket includes one bag of up to 23 kg.
  utter_faq/pets:
  - text: Cats and small dogs travel free, in a carrier.
