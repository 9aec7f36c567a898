"""treewise serve"""

from dataclasses import replace
from typing import Annotated

from cyclopts import Parameter

from treewise.cli.groups import MACHINE
from treewise.cli.shared import DEFAULT_MACHINE, Machine, Runner, Several
from treewise.core.progress import say
from treewise.web.limits import Limits
from treewise.web.server import Server


def serve(
    *,
    port: int = 8000,
    model: str | None = None,
    parser: Annotated[str | None, Parameter(group=MACHINE)] = None,
    also: Annotated[Several, Parameter(group=MACHINE)] = (),
    machine: Machine = DEFAULT_MACHINE,
) -> None:
    """Explore trees, surprisal and sentiment in a browser on this computer.

    ```shell
    treewise serve
    treewise serve --model my-model --port 8080
    ```

    This needs the serve extra.

    Args:
        port: The port to listen on, at 127.0.0.1. With 0, any free port is used.
        model: The model that the page opens with (en by default).
        parser: Use the parser of this other model instead of the model's own.
        also: Other models for the page to offer, besides the bundled ones.
    """
    runner = Runner(model=model, parser=parser, device=machine.device, threads=machine.threads)
    with Server(port, Limits.from_environment()) as server:
        others = [replace(runner, model=name, parser=None).load() for name in also]
        server.start(runner.load(), others)
        say(f"The explorer is at {server.url} (Ctrl+C stops it)", quiet=False)
        server.wait()
