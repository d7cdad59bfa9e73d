# TopParser finds requests inside requests. config.yml finds several side by side.
recipe: default.v1
assistant_id: toplex-example
language: en

pipeline:
- name: rasa_toplex.TopParser
  lexicon_sources: [data/nlu/lookups.yml, "sqlite:///lexicon.db"]
  lexicon_slots: {contact: own_contacts}
  example_sources: ["sqlite:///lexicon.db"]
- name: FallbackClassifier
  threshold: 0.5
  ambiguity_threshold: 0

policies:
- name: RulePolicy
