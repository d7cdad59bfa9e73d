"""Train the example assistant with Rasa, once with each component, and talk to it."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from rasa_toplex import open_store
from scripts.servers import Server, action_server, environment, rasa_server

PROJECT = Path(__file__).resolve().parents[1] / "examples"
NEW_CITY = "Little Velmora"
NEW_PHRASE, ITS_INTENT = "movie time", "lights_off"

NEXT_STEPS = """\
In one terminal:  . .venv/bin/activate && cd examples && rasa run actions
In another:       . .venv/bin/activate && cd examples && rasa shell -m models/hermit.tar.gz

Use models/top.tar.gz for nested requests, and `rasa shell nlu` to see whole parses.
While it runs, add a city to training_data/lookups.yml, or run these in examples/:
  toplex lexicon add city Quillhaven
  toplex examples add lights_on "rise and shine"
"""


def heading(text: str) -> None:
    print(f"\n== {text}\n", flush=True)


def train(name: str, config: str) -> Path:
    arguments = ["train", "--config", config, "--fixed-model-name", name]
    heading(f"rasa {' '.join(arguments)}")
    command = [sys.executable, str(Path(__file__).with_name("quiet_rasa.py")), *arguments]
    if subprocess.run(command, cwd=PROJECT, env=environment()).returncode:
        sys.exit("The training failed; Rasa's message is above.")
    return PROJECT / "models" / f"{name}.tar.gz"


def talk(bot: Server, sender: str, *texts: str) -> None:
    for text in texts:
        replies = bot.say(sender, text)
        if not replies:
            sys.exit(f"The assistant did not answer '{text}'. Its log:\n{bot.log()}")
        parse = bot.last_parse(sender)
        print(f"{sender}> {text}\n    {parse['top']}")
        print("    intent {name} ({confidence:.2f})".format(**parse["intent"]))
        for entity in parse["entities"]:
            listed = "listed" if entity["listed"] else "not listed"
            listed += ", corrected" if entity.get("corrected") else ""
            print("    {entity} = {value} ({confidence_entity:.2f}, {0})".format(listed, **entity))
        print("".join(f"bot> {reply}\n" for reply in replies), flush=True)


def add_city(bot: Server, store: str) -> None:
    print(f'>>> rasa_toplex.open_store(url).add("city", ["{NEW_CITY}"])\n')
    open_store(store).add("city", [NEW_CITY])
    wait(bot, lambda: NEW_CITY in [m["text"] for m in bot.parse(NEW_CITY)["lexicon_matches"]])


def add_example(bot: Server, store: str) -> None:
    print(f'>>> rasa_toplex.open_store(url).add_examples("{ITS_INTENT}", ["{NEW_PHRASE}"])\n')
    open_store(store).add_examples(ITS_INTENT, [NEW_PHRASE])
    wait(bot, lambda: bot.parse(NEW_PHRASE)["intent"]["name"] == ITS_INTENT)


def wait(bot: Server, in_force: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 30
    while not in_force():
        if time.monotonic() > deadline:
            sys.exit(f"The change did not reach the assistant. Its log:\n{bot.log()}")
        time.sleep(0.1)


def show_hermit(bot: Server, store: str) -> None:
    heading("HermitTagger: several requests in one message, an FAQ, and a fallback")
    talk(bot, "ana", "lights off and play some jazz", "could my dog come along?")
    talk(bot, "ana", "who wrote Middlemarch?")

    heading("Typos: in ordinary words, and in a listed city")
    talk(bot, "ana", "swich on the kitchen ligths", "what's the wether in Edinbrugh")

    heading("A form, whose question makes a bare word a city")
    talk(bot, "ana", "nice, I'd like a train to Reading", "Bath")

    heading("A misunderstood message, mended while the assistant runs")
    talk(bot, "ana", NEW_PHRASE)
    add_example(bot, store)
    talk(bot, "ana", NEW_PHRASE, "ok, it's movie time now")

    heading("A new city, before and after it is added: no training, no restart")
    request = f"fly from Oslo to {NEW_CITY.lower()}"
    talk(bot, "bo", request)
    add_city(bot, store)
    talk(bot, "bo", request)

    heading("A contact that only one user has")
    talk(bot, "ana", "add Nana Bo to my contacts", "ring nana bo")
    talk(bot, "cy", "ring nana bo")


def show_top(bot: Server) -> None:
    heading("TopParser: requests inside requests, resolved from the inside out")
    talk(bot, "ana", "how do I get to Mum's office", "any traffic on the way to the concert?")
    talk(bot, "ana", "take me to the party at Dad's house")


def main() -> None:
    hermit, top = train("hermit", "config.yml"), train("top", "config-top.yml")
    heading("Starting the action server, and `rasa run` for each model")
    with tempfile.TemporaryDirectory() as scratch, action_server(PROJECT) as endpoints:
        # A store of its own, so that every run starts without the new city and example.
        store = f"sqlite:///{scratch}/lexicon.db"
        env = {
            "TOPLEX_LEXICON_SOURCES": f"data/nlu/lookups.yml,{store}",
            "TOPLEX_EXAMPLE_SOURCES": store,
        }
        with (
            rasa_server(PROJECT, hermit, endpoints, env) as hermit_bot,
            rasa_server(PROJECT, top, endpoints, env) as top_bot,
        ):
            hermit_bot.wait_for("/status")
            show_hermit(hermit_bot, store)
            top_bot.wait_for("/status")
            show_top(top_bot)
    heading("Talk to it yourself")
    print(NEXT_STEPS, end="")


if __name__ == "__main__":
    main()
