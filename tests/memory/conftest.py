from tests.memory.kit import lite_memory, memory, new_memory  # noqa: F401
from tests.memory.servers import local_embedder, milvus_server, milvus_uri, no_memory_settings  # noqa: F401
from tests.memory.sites import new_site, site  # noqa: F401
