"""A real Rasa assistant, with rules only, whose `nlu:` endpoint is `toplex serve`."""

import asyncio

import pytest

from tests.server import serving

PROJECT = {
    "config.yml": """
recipe: default.v1
assistant_id: served
language: en
pipeline: []
policies: [{name: RulePolicy}]
""",
    "domain.yml": """
version: "3.1"
intents: [greet, book_trip, button_only, {faq: {is_retrieval_intent: true}}]
actions: [utter_faq]
entities: [city]
slots:
  city: {type: text, influence_conversation: false, mappings: [{type: from_entity, entity: city}]}
responses:
  utter_greet: [{text: Hello}]
  utter_trip: [{text: "Off to {city}"}]
  utter_button: [{text: "Pressed {city}"}]
  utter_pardon: [{text: Pardon}]
  utter_faq/hours: [{text: Nine to five}]
""",
    "rules.yml": """
version: "3.1"
rules:
- {rule: greet, steps: [{intent: greet}, {action: utter_greet}]}
- {rule: trip, steps: [{intent: book_trip}, {action: utter_trip}]}
- {rule: button, steps: [{intent: button_only}, {action: utter_button}]}
- {rule: faq, steps: [{intent: faq}, {action: utter_faq}]}
- {rule: fallback, steps: [{intent: nlu_fallback}, {action: utter_pardon}]}
""",
}


def test_an_assistant_uses_the_server_as_its_nlu(hermit_folder, tmp_path, monkeypatch):
    pytest.importorskip("rasa")
    from rasa.core.agent import load_agent
    from rasa.core.utils import AvailableEndpoints
    from rasa.model_training import train

    monkeypatch.chdir(tmp_path)
    tokens = {"TOPLEX_TOKEN": serving.TOKEN, "TOPLEX_PARSE_TOKEN": "parse-only"}
    monkeypatch.setenv("TOPLEX_PARSE_TOKEN", tokens["TOPLEX_PARSE_TOKEN"])
    for name, text in PROJECT.items():
        (tmp_path / name).write_text(text)
    archive = train("domain.yml", "config.yml", "rules.yml", output="models").model

    async def converse(server):
        (tmp_path / "endpoints.yml").write_text(
            f"nlu:\n  url: {server.url}\n  token: ${{TOPLEX_PARSE_TOKEN}}\n"
        )
        endpoints = AvailableEndpoints.read_endpoints("endpoints.yml")
        agent = await load_agent(archive, endpoints=endpoints)

        async def reply_to(text):
            return [message["text"] for message in await agent.handle_text(text)]

        try:
            assert await reply_to("hello") == ["Hello"]
            assert await reply_to("fly to Oslo") == ["Off to Oslo"]
            server.lexicon("PATCH", "city", {"add": [{"text": "Oslo", "value": "OSL"}]})
            assert await reply_to("fly to Oslo") == ["Off to OSL"]
            assert await reply_to('/button_only{"city": "Lima"}') == ["Pressed Lima"]
            server.examples("PUT", "faq/hours", ["when are you open"])
            assert await reply_to("when are you open") == ["Nine to five"]
            assert await reply_to("hello " * 1000) == ["Pardon"]
            assert await reply_to("/restart") == []
            assert (await agent.tracker_store.retrieve("default")).get_slot("city") is None
        finally:
            await agent.http_interpreter.session.close()

    with serving.command(hermit_folder, tmp_path, **tokens) as server:
        asyncio.run(converse(server))
