"""For testing your own agents."""

from .clock import skipping_clock
from .crashes import crash_and_replay
from .model import ScriptedModel, block_real_models, tool_call

__all__ = ["ScriptedModel", "block_real_models", "crash_and_replay", "skipping_clock", "tool_call"]
