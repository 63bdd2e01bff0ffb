"""What Agency keeps in Milvus, and the embedders that make its vectors."""

from .embedders import Embedder, LocalEmbedder, OpenAIEmbedder
from .experience import Experience
from .memory import Memory
from .milvus import Milvus, MilvusError

__all__ = ["Embedder", "Experience", "LocalEmbedder", "Memory", "Milvus", "MilvusError", "OpenAIEmbedder"]
