"""Bearer tokens for Dialogflow: a ready one, or a service account's, renewed as they expire."""

import json
import time
from contextlib import closing
from pathlib import Path

from rasa_toplex.benchmarks.cloud.account import checked_url, secret, variable
from rasa_toplex.benchmarks.cloud.api import Api, Credentials, Pace
from rasa_toplex.benchmarks.system import BenchmarkError

KEY_FILE = "GOOGLE_APPLICATION_CREDENTIALS"
READY_TOKEN = "DIALOGFLOW_ACCESS_TOKEN"
SCOPE = "https://www.googleapis.com/auth/dialogflow"
GRANT_TYPE = "urn:ietf:params:oauth:grant-type:jwt-bearer"


def google_credentials(project: str) -> Credentials:
    if variable(READY_TOKEN, ""):
        token = secret(READY_TOKEN)
        # A user's own token belongs to no project, so it must name the one whose quota it uses.
        headers = {"Authorization": f"Bearer {token}", "x-goog-user-project": project}
        return Credentials(headers, {token})
    if variable(KEY_FILE, ""):
        return ServiceAccount(Path(variable(KEY_FILE)).expanduser())
    raise BenchmarkError(f"Set {KEY_FILE} to a service account's key file, or set {READY_TOKEN}.")


class ServiceAccount(Credentials):
    def __init__(self, key_file: Path) -> None:
        super().__init__({}, set())
        try:
            from google.auth import crypt
        except ImportError:
            raise BenchmarkError(
                f"{KEY_FILE} needs google-auth: pip install google-auth, or set {READY_TOKEN}."
            ) from None
        try:
            key = json.loads(key_file.read_text(encoding="utf-8-sig"))
            self._signer = crypt.RSASigner.from_service_account_info(key)
            self._email, token_url = key["client_email"], key["token_uri"]
        except (OSError, ValueError, LookupError, TypeError):
            # Neither the cause nor the path is shown: people put the key itself in the variable.
            raise BenchmarkError(
                f"{KEY_FILE} must be the path of a service account's JSON key file, "
                "with private_key, client_email and token_uri."
            ) from None
        self._token_url = checked_url(token_url, f"token_uri in {KEY_FILE}")
        self._token = ""
        self._good_until = 0.0

    def headers(self) -> dict[str, str]:
        if time.time() >= self._good_until:
            self._fetch_token()
        return {"Authorization": f"Bearer {self._token}"}

    def renew(self) -> bool:
        self._good_until = 0.0
        return True

    def _fetch_token(self) -> None:
        from google.auth import jwt

        now = int(time.time())
        claims = {
            "iss": self._email,
            "scope": SCOPE,
            "aud": str(self._token_url),
            "iat": now,
            "exp": now + 3600,
        }
        assertion = jwt.encode(self._signer, claims).decode()
        self.secrets.add(assertion)
        unsigned = Credentials({}, self.secrets)
        form = {"grant_type": GRANT_TYPE, "assertion": assertion}
        with closing(Api("Google's sign-in", self._token_url, unsigned)) as api:
            grant = api.call("POST", self._token_url, Pace(1, 1), data=form).body
        self._token = grant["access_token"]
        self.secrets.add(self._token)
        self._good_until = now + grant["expires_in"] * 0.9
