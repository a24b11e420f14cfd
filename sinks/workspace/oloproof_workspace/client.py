"""Talks to one project of a workspace."""

from collections.abc import Sequence

import httpx
from pydantic import ValidationError

from oloproof import Cleared, InputError, Model, OloproofError, printable
from oloproof_workspace.wire import Holdings, Offer, Receipt, Refusal, pack

# The answer to a push comes only once the workspace has made its result again.
_TIMEOUT = httpx.Timeout(60, connect=10, read=900)


def push(cleared: Cleared, url: str, token: str, *, new_policy: bool = False) -> Receipt:
    """Send a result, with the scores that the project lacks. It keeps all of that, or none."""
    headers = {"Authorization": f"Bearer {token}"}
    # The environment can name a proxy, which would carry plain HTTP off this machine.
    is_encrypted = url.startswith("https:")
    with httpx.Client(
        headers=headers, timeout=_TIMEOUT, follow_redirects=False, trust_env=is_encrypted
    ) as client:
        offer = Offer(runs=tuple(run.id for run in cleared.runs))
        holdings = _post(client, f"{url}/api/held", [offer.model_dump_json().encode()], Holdings)
        parts = pack(cleared, held=holdings.runs, new_policy=new_policy)
        if (size := sum(map(len, parts))) > holdings.limit:
            raise InputError(
                f"The push is {size / 2**20:,.1f} MiB, and the workspace takes at most "
                f"{holdings.limit >> 20:,} MiB. Nothing was sent. Push each run first with "
                "`oloproof push --run`, or ask its host to raise --max-upload-mib."
            )
        return _post(client, f"{url}/api/push", parts, Receipt)


def _post[Reply: Model](
    client: httpx.Client, url: str, parts: Sequence[bytes], shape: type[Reply]
) -> Reply:
    length = {"Content-Length": str(sum(map(len, parts)))}
    try:
        reply = client.post(url, content=iter(parts), headers=length)
    except httpx.HTTPError as error:
        raise OloproofError(
            f"No answer from {url}: {printable(str(error)) or type(error).__name__}. Check the "
            "address and the network, and push again: pushing twice is harmless."
        ) from None
    if 300 <= reply.status_code < 400:
        raise InputError(
            f"{url} redirects, and a token never follows a redirect. Use the address on the "
            "project's Tokens page."
        )
    try:
        if reply.is_success:
            return shape.model_validate_json(reply.content)
        reason = Refusal.model_validate_json(reply.content).error
    except ValidationError:
        raise OloproofError(
            f"{url} answered HTTP {reply.status_code}, and not as a workspace does. Check the "
            "address, and any proxy in front of it."
        ) from None
    is_passing = reply.is_server_error or reply.status_code == httpx.codes.TOO_MANY_REQUESTS
    raise (OloproofError if is_passing else InputError)(f"The workspace refused: {reason}")
