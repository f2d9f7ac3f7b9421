import pytest

from glmreport.data.reading import read_data


@pytest.fixture
def read(tmp_path):
    def read(text, name="study.csv", **options):
        path = tmp_path / name
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_data(path, **options)

    return read
