"""The example's custom actions."""

from typing import Any

from rasa_sdk import Action, FormValidationAction, Tracker
from rasa_sdk.events import EventType, FollowupAction, SlotSet
from rasa_sdk.executor import CollectingDispatcher

from rasa_toplex.actions import Request, read_requests, resolve

from .skills import answer


class HandleRequests(Action):
    """Acts on every frame of a message, and resolves nested requests from the inside out."""

    def name(self) -> str:
        return "action_handle_requests"

    def run(
        self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: Any
    ) -> list[EventType]:
        events = []
        contacts = tracker.get_slot("own_contacts") or []
        for request in read_requests(tracker.latest_message):
            if request.response_key:
                if request.response_key != _already_answered(tracker):
                    dispatcher.utter_message(response=f"utter_{request.response_key}")
                continue
            if request.intent == "book_trip":
                events += _start_trip(request)
                continue
            if request.intent == "add_contact":
                # A slot belongs to one conversation, so no other user gets this contact.
                contacts = list(dict.fromkeys(contacts + request.values("contact")))
                events.append(SlotSet("own_contacts", contacts))
            dispatcher.utter_message(resolve(request, answer))
        return events


def _already_answered(tracker: Tracker) -> str | None:
    """The one question of a message that `utter_faq` has answered, if it ran."""
    if tracker.latest_action_name != "utter_faq":
        return None
    return tracker.latest_message["response_selector"]["default"]["response"]["intent_response_key"]


def _start_trip(request: Request) -> list[EventType]:
    cities = {slot.role or "to": slot.value for slot in request.slots if slot.entity == "city"}
    filled = [SlotSet(f"{role}_city", city) for role, city in cities.items()]
    return [*filled, FollowupAction("trip_form")]


class ValidateTripForm(FormValidationAction):
    """Turns down a city that no table or source lists at this moment, and offers those near it."""

    def name(self) -> str:
        return "validate_trip_form"

    def validate_to_city(
        self, city: str, dispatcher: CollectingDispatcher, tracker: Tracker, domain: Any
    ) -> dict[str, Any]:
        return {"to_city": _served(city, dispatcher, tracker)}

    def validate_from_city(
        self, city: str, dispatcher: CollectingDispatcher, tracker: Tracker, domain: Any
    ) -> dict[str, Any]:
        return {"from_city": _served(city, dispatcher, tracker)}


def _served(city: str, dispatcher: CollectingDispatcher, tracker: Tracker) -> str | None:
    # Entities in a `/intent{...}` payload have no `listed`.
    for entity in tracker.latest_message["entities"]:
        if entity["value"] == city and entity.get("listed") is False:
            near = " or ".join(candidate["text"] for candidate in entity.get("candidates", ()))
            hint = f" Did you mean {near}?" if near else ""
            dispatcher.utter_message(f"Sorry, we don't serve {city}.{hint}")
            return None
    return city


class BookTrip(Action):
    def name(self) -> str:
        return "action_book_trip"

    def run(
        self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: Any
    ) -> list[EventType]:
        start, end = tracker.get_slot("from_city"), tracker.get_slot("to_city")
        dispatcher.utter_message(f"Booking a trip from {start} to {end}.")
        return [SlotSet("from_city", None), SlotSet("to_city", None)]
