"""What the assistant does for each intent. A real one would call its services here."""

from rasa_toplex.actions import Request

# Stand-ins for an address book and a calendar.
HOMES = {"dad": "4 Orchard Row", "mum": "17 Harbour Street", "priya": "80 Canal Walk"}
WORKPLACES = {"dad": "1 Foundry Square", "mum": "St Anne's Hospital"}
VENUES = {"concert": "the Corn Exchange", "football match": "Riverside Stadium"}

SMALL_TALK = {"greet": "Hello!", "goodbye": "Goodbye!", "thanks": "You're welcome."}


def answer(request: Request) -> str:
    """A reply to an outermost request, or the place that an inner one stands for."""
    contact, destination = request.value("contact"), request.value("destination")
    rooms = " and ".join(request.values("room"))
    match request.intent:
        case "get_home":
            return HOMES.get(str(contact).lower(), request.text)
        case "get_workplace":
            return WORKPLACES.get(str(contact).lower(), request.text)
        case "get_event":
            return destination or VENUES.get(str(request.value("event")).lower(), request.text)
        case "get_directions" if destination:
            return f"Starting directions to {destination}."
        case "get_directions":
            return 'Tell me where to, as in "directions to the airport".'
        case "get_traffic":
            return f"Checking the traffic on the way to {destination or 'work'}."
        case "get_weather":
            where, when = request.value("city") or "your area", request.value("date") or "today"
            return f"Looking up the forecast for {where}, {when}."
        case "lights_on" | "lights_off":
            state = request.intent.removeprefix("lights_")
            return f"Turning {state} the {rooms + ' ' if rooms else ''}lights."
        case "play_music":
            where = f" in the {rooms}" if rooms else ""
            return f"Playing {request.value('genre') or 'music'}{where}."
        case "call_contact" | "send_message" | "add_contact" if not contact:
            return "Please say that again with the person's name."
        case "call_contact":
            return f"Calling {contact}."
        case "send_message" if request.value("message"):
            return f'Sending "{request.value("message")}" to {contact}.'
        case "send_message":
            return f"Starting a message to {contact}."
        case "add_contact":
            return f"Added {' and '.join(request.values('contact'))} to your contacts."
    return SMALL_TALK.get(request.intent, f'I can\'t help with "{request.text}".')
