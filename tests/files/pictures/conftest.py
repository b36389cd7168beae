import pytest

from nnsim.errors import NnsimError
from nnsim.files.source import open_source
from nnsim.files.training_setup import Setup


@pytest.fixture
def opened():
    """The data set, and all that the user is told."""

    def read(path, **setup):
        document, report = open_source(path, setup=Setup(**setup))
        return document.experiment.dataset, " ".join(report.notices)

    return read


@pytest.fixture
def refusal(opened):
    def message(path, **setup):
        with pytest.raises(NnsimError) as caught:
            opened(path, **setup)
        return str(caught.value)

    return message
