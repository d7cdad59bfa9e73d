# The example configs name this file under `lexicon_sources`, so an edit here reaches the running
# assistant with no training and no restart.
version: "3.1"

nlu:
- lookup: cities
  examples: |
    - Amsterdam
    - Athens
    - Auckland
    - Bangkok
    - Barcelona
    - Bath
    - Berlin
    - Bogotá
    - Boston
    - Brussels
    - Budapest
    - Buenos Aires
    - Cairo
    - Cape Town
    - Chicago
    - Copenhagen
    - Delhi
    - Dublin
    - Edinburgh
    - Hamburg
    - Helsinki
    - Hong Kong
    - Istanbul
    - Kraków
    - Lagos
    - Lima
    - Lisbon
    - London
    - Los Angeles
    - Madrid
    - Marrakesh
    - Melbourne
    - Mexico City
    - Montréal
    - Mumbai
    - Munich
    - Nairobi
    - New York
    - Nice
    - Oslo
    - Paris
    - Prague
    - Reading
    - Reykjavík
    - Rome
    - San Francisco
    - São Paulo
    - Seoul
    - Singapore
    - Split
    - Stockholm
    - Sydney
    - Tokyo
    - Toronto
    - Vienna
    - Warsaw
    - York
    - Zürich

- lookup: contacts
  examples: |
    - Ana Silva
    - Aunt Rosa
    - Dad
    - Dr Okafor
    - Elif
    - Grandma
    - Hannah
    - Jonas
    - Lars
    - Mei Lin
    - Mum
    - Priya
    - Sam
    - Tom
    - Uncle Joe
    - Will
    - Yusuf

- synonym: New York
  examples: |
    - NYC
    - New York City
    - the Big Apple

- synonym: Los Angeles
  examples: |
    - LA

- synonym: Munich
  examples: |
    - München

- synonym: Mum
  examples: |
    - Mom
    - Mother

- synonym: Dad
  examples: |
    - Father
    - Papa

- synonym: living room
  examples: |
    - lounge
    - sitting room
