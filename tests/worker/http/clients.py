"""The vendors' own clients, given a server's address. Neither may use a proxy or a cached address."""

import httplib2
import openai
from googleapiclient import discovery

TOKEN = "a+secret/key="
HARMS = "tests.worker.http.scripted_harms"


def perspective_client(server, key=TOKEN):
    return discovery.build(
        "commentanalyzer",
        "v1alpha1",
        developerKey=key,
        discoveryServiceUrl=f"{server.url}/$discovery/rest?version=v1alpha1",
        static_discovery=False,
        cache_discovery=False,
        http=httplib2.Http(proxy_info=None),
    )


def openai_client(server, key=TOKEN):
    direct = openai.DefaultHttpxClient(trust_env=False)
    return openai.OpenAI(base_url=f"{server.url}/v1", api_key=key, max_retries=0, http_client=direct)
