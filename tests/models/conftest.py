import os

import pytest

from agency.errors import PermanentError
from agency.models.local import LocalModel

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture
async def small_model():
    """A real model of 135M parameters, opened: enough for protocols, useless for facts. A 270 MB download, once."""
    try:
        model = LocalModel(SMALL_MODEL, window=2_048)
        await model.open()
    except PermanentError as error:
        if os.environ.get("CI") or "Could not load" in str(error):
            raise
        pytest.skip(f"the test model is unavailable: {error}")
    yield model
    await model.close()
