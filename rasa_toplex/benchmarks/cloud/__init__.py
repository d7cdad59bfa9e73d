"""Clients for the cloud services that the benchmarks compare: Dialogflow ES, LUIS and CLU."""

from rasa_toplex.benchmarks.cloud.client import Client
from rasa_toplex.benchmarks.cloud.clu import Clu
from rasa_toplex.benchmarks.cloud.dialogflow import Dialogflow
from rasa_toplex.benchmarks.cloud.luis import Luis
from rasa_toplex.benchmarks.cloud.system import CloudSystem

CLIENTS: dict[str, type[Client]] = {"dialogflow": Dialogflow, "luis": Luis, "clu": Clu}


def cloud_system(name: str, *, overwrite: bool = False) -> CloudSystem:
    """`overwrite` is the user's leave to replace, for the run, what it did not create."""
    return CloudSystem(name, CLIENTS[name], overwrite)
