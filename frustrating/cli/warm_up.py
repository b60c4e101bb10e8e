"""frustrating warm-up"""

from frustrating.cli.flags import ModelPath, Running, open_model
from frustrating.cli.terminal import write_line
from frustrating.errors import FrustratingError


def warm_up(model_path: ModelPath, *, running: Running) -> None:
    """Compile the code that tags with MODEL and cache it, as when building an image."""
    from frustrating.kernels import compiler

    compiler.compile_for_any_processor()
    open_model(model_path, running).warm_up()
    if compiler.unsaved:
        raise FrustratingError(
            f"The code can't be cached. Set NUMBA_CACHE_DIR to a folder that can be written. "
            f"({compiler.unsaved[0]})"
        )
    write_line("The code for tagging is cached.")
