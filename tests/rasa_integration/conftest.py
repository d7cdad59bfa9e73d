from typing import NamedTuple

import pytest

from tests.rasa_integration.bot import COMPONENTS, MEMORISING_EPOCHS, Bot


class Trained(NamedTuple):
    component: str
    bot: Bot
    model: object


@pytest.fixture(scope="session", autouse=True)
def needs_rasa():
    pytest.importorskip("rasa")


@pytest.fixture(params=COMPONENTS)
def component(request):
    return request.param


@pytest.fixture
def bot(tmp_path, tiny_encoder):
    return Bot(tmp_path, tiny_encoder)


@pytest.fixture(scope="session")
def assistants(tmp_path_factory, tiny_encoder):
    """For each component, a whole assistant that knows its examples by heart."""
    trained = {}
    for component in COMPONENTS:
        bot = Bot(tmp_path_factory.mktemp(component), tiny_encoder)
        bot.configure(
            bot.step(
                component,
                epochs=MEMORISING_EPOCHS,
                lexicon_sources=["data/nlu/lookups.yml"],
                lexicon_slots={"contact": "own_contacts"},
            ),
            {"name": "FallbackClassifier", "threshold": 0.01, "ambiguity_threshold": 0},
        )
        trained[component] = Trained(component, bot, bot.train())
    return trained


@pytest.fixture
def assistant(assistants, component):
    return assistants[component]


@pytest.fixture(scope="session")
def agents(assistants):
    return {name: trained.bot.load(trained.model) for name, trained in assistants.items()}


@pytest.fixture
def agent(agents, component):
    return agents[component]
