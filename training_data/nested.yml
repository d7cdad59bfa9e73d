# Requests inside requests (model-labelled). TopParser learns the whole tree, and HermitTagger
# its outer levels. The inline annotations are what `rasa test nlu` scores.
version: "3.1"

nlu:
- intent: get_directions
  examples:
  - text: directions to [Dad's house](destination)
    metadata:
      tree: "[IN:get_directions directions to [SL:destination [IN:get_home [SL:contact Dad ] 's house ] ] ]"
  - text: take me to [Priya's place](destination)
    metadata:
      tree: "[IN:get_directions take me to [SL:destination [IN:get_home [SL:contact Priya ] 's place ] ] ]"
  - text: how do I get to [Uncle Joe's flat](destination)
    metadata:
      tree: "[IN:get_directions how do I get to [SL:destination [IN:get_home [SL:contact Uncle Joe ] 's flat ] ] ]"
  - text: navigate to [grandma's home](destination) please
    metadata:
      tree: "[IN:get_directions navigate to [SL:destination [IN:get_home [SL:contact grandma ] 's home ] ] please ]"
  - text: show me the way to [where Tom lives](destination)
    metadata:
      tree: "[IN:get_directions show me the way to [SL:destination [IN:get_home where [SL:contact Tom ] lives ] ] ]"
  - text: drive me to [Mei Lin's apartment](destination)
    metadata:
      tree: "[IN:get_directions drive me to [SL:destination [IN:get_home [SL:contact Mei Lin ] 's apartment ] ] ]"
  - text: route to [Mum's office](destination)
    metadata:
      tree: "[IN:get_directions route to [SL:destination [IN:get_workplace [SL:contact Mum ] 's office ] ] ]"
  - text: guide me to [where Sam works](destination)
    metadata:
      tree: "[IN:get_directions guide me to [SL:destination [IN:get_workplace where [SL:contact Sam ] works ] ] ]"
  - text: I need directions to [Ana Silva's work](destination)
    metadata:
      tree: "[IN:get_directions I need directions to [SL:destination [IN:get_workplace [SL:contact Ana Silva ] 's work ] ] ]"
  - text: directions to [the concert](destination)
    metadata:
      tree: "[IN:get_directions directions to [SL:destination [IN:get_event the [SL:event concert ] ] ] ]"
  - text: how do I get to [the football match on Saturday](destination)
    metadata:
      tree: "[IN:get_directions how do I get to [SL:destination [IN:get_event the [SL:event football match ] on [SL:date Saturday ] ] ] ]"
  - text: take me to [the book fair tomorrow](destination)
    metadata:
      tree: "[IN:get_directions take me to [SL:destination [IN:get_event the [SL:event book fair ] [SL:date tomorrow ] ] ] ]"
  - text: what's the best way to [my yoga class tonight](destination)
    metadata:
      tree: "[IN:get_directions what's the best way to [SL:destination [IN:get_event my [SL:event yoga class ] [SL:date tonight ] ] ] ]"
  - text: navigate to [Hannah's party](destination)
    metadata:
      tree: "[IN:get_directions navigate to [SL:destination [IN:get_event [SL:contact Hannah ] 's [SL:event party ] ] ] ]"
  - text: directions to [the barbecue at Lars's house](destination)
    metadata:
      tree: "[IN:get_directions directions to [SL:destination [IN:get_event the [SL:event barbecue ] at [SL:destination [IN:get_home [SL:contact Lars ] 's house ] ] ] ] ]"
  - text: find a route to [the meeting at Yusuf's office](destination)
    metadata:
      tree: "[IN:get_directions find a route to [SL:destination [IN:get_event the [SL:event meeting ] at [SL:destination [IN:get_workplace [SL:contact Yusuf ] 's office ] ] ] ] ]"

- intent: get_traffic
  examples:
  - text: traffic to [the concert tonight](destination)
    metadata:
      tree: "[IN:get_traffic traffic to [SL:destination [IN:get_event the [SL:event concert ] [SL:date tonight ] ] ] ]"
  - text: how's the traffic on the way to [Mum's house](destination)
    metadata:
      tree: "[IN:get_traffic how's the traffic on the way to [SL:destination [IN:get_home [SL:contact Mum ] 's house ] ] ]"
  - text: are the roads clear to [Aunt Rosa's place](destination)
    metadata:
      tree: "[IN:get_traffic are the roads clear to [SL:destination [IN:get_home [SL:contact Aunt Rosa ] 's place ] ] ]"
  - text: any delays getting to [Dad's office](destination)
    metadata:
      tree: "[IN:get_traffic any delays getting to [SL:destination [IN:get_workplace [SL:contact Dad ] 's office ] ] ]"
  - text: is it busy on the road to [the wedding on Sunday](destination)
    metadata:
      tree: "[IN:get_traffic is it busy on the road to [SL:destination [IN:get_event the [SL:event wedding ] on [SL:date Sunday ] ] ] ]"
  - text: how long is the drive to [where Will lives](destination) with traffic
    metadata:
      tree: "[IN:get_traffic how long is the drive to [SL:destination [IN:get_home where [SL:contact Will ] lives ] ] with traffic ]"
  - text: check the traffic to [the football match](destination)
    metadata:
      tree: "[IN:get_traffic check the traffic to [SL:destination [IN:get_event the [SL:event football match ] ] ] ]"
  - text: is there a jam near [Priya's workplace](destination)
    metadata:
      tree: "[IN:get_traffic is there a jam near [SL:destination [IN:get_workplace [SL:contact Priya ] 's workplace ] ] ]"
  - text: will I hit traffic going to [my yoga class tomorrow](destination)
    metadata:
      tree: "[IN:get_traffic will I hit traffic going to [SL:destination [IN:get_event my [SL:event yoga class ] [SL:date tomorrow ] ] ] ]"
  - text: traffic to [sam's flat](destination) please
    metadata:
      tree: "[IN:get_traffic traffic to [SL:destination [IN:get_home [SL:contact sam ] 's flat ] ] please ]"
  - text: what's the congestion like around [Tom's birthday dinner](destination)
    metadata:
      tree: "[IN:get_traffic what's the congestion like around [SL:destination [IN:get_event [SL:contact Tom ] 's [SL:event birthday dinner ] ] ] ]"
  - text: how bad are the roads to [the party at Hannah's place](destination)
    metadata:
      tree: "[IN:get_traffic how bad are the roads to [SL:destination [IN:get_event the [SL:event party ] at [SL:destination [IN:get_home [SL:contact Hannah ] 's place ] ] ] ] ]"
  - text: any roadworks on the way to [where Lars works](destination)
    metadata:
      tree: "[IN:get_traffic any roadworks on the way to [SL:destination [IN:get_workplace where [SL:contact Lars ] works ] ] ]"
  - text: traffic on the way to [the school play this evening](destination)
    metadata:
      tree: "[IN:get_traffic traffic on the way to [SL:destination [IN:get_event the [SL:event school play ] [SL:date this evening ] ] ] ]"
