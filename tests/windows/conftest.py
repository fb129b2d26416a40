import os
import shutil
from pathlib import Path

import pytest


@pytest.fixture
def other_drive():
    """Yield the root directory of an empty drive, such as D:\\, and clear it afterwards."""
    if "LED_LIFE_SPARE_DRIVE" not in os.environ:
        pytest.skip("needs the spare drive that `make test-windows` sets up")
    drive = Path(os.environ["LED_LIFE_SPARE_DRIVE"])
    assert not os.listdir(drive), f"{drive} must be empty, because this fixture clears it"
    yield drive
    for name in os.listdir(drive):  # iterdir() raises for an empty root directory
        path = drive / name
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()
