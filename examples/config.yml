# HermitTagger finds several requests in one message. config-top.yml finds nested ones.
recipe: default.v1
assistant_id: toplex-example
language: en

pipeline:
- name: rasa_toplex.HermitTagger
  multi_intent: true
  lexicon_sources: [data/nlu/lookups.yml, "sqlite:///lexicon.db"]
  lexicon_slots: {contact: own_contacts}
  example_sources: ["sqlite:///lexicon.db"]
- name: FallbackClassifier
  threshold: 0.5
  ambiguity_threshold: 0

policies:
- name: RulePolicy
