import pytest

from memetic.data.dataset import read_dataset
from memetic.data.errors import InputError


@pytest.fixture
def saved(tmp_path):
    """Save text or bytes exactly as given, and return the path."""

    def save(content, name="data"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def read(saved):
    return lambda content, name="data", **options: read_dataset(saved(content, name), **options)


@pytest.fixture
def refusal(read):
    """Return the message with which a file is refused, having checked that it is one line and names the file."""

    def refuse(content, name="data", **options):
        with pytest.raises(InputError) as error:
            read(content, name, **options)
        message = str(error.value)
        assert message.isprintable()
        assert f"{name}: " in message
        return message.partition(f"{name}: ")[2]

    return refuse
