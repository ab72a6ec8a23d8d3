from tests.audited import audited  # noqa: F401
from tests.central import central, postgres  # noqa: F401
