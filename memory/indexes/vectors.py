"""Finding numbered texts by meaning. The index holds no text, and mends itself from the store that does."""

import asyncio
import heapq
from collections.abc import AsyncIterator, Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import Protocol, TypeVar

import numpy as np

from guards.errors import ModelError
from guards.models.embedding import Embedder, Vectors
from memory.indexes.chroma import ChromaCopy
from memory.indexes.vector_file import State, VectorFile, are_usable

EMBED_BATCH = 32
COPY_BATCH = 256
READ_BATCH = 2000
EMBEDDED_CHARACTERS = 2000

Result = TypeVar("Result")


class Texts(Protocol):
    """Numbers only grow and are never reused. A number's text never changes: it can only be erased."""

    async def texts_after(self, number: int, limit: int) -> list[tuple[int, str]]: ...


class VectorIndex:
    """Vectors go to a file first and to Chroma afterwards. Those that Chroma lacks are compared one by one."""

    def __init__(self, folder: Path, texts: Texts, embedder: Embedder) -> None:
        self._texts = texts
        self._embedder = embedder
        self._file = VectorFile(folder / "vectors.db")
        self._chroma = ChromaCopy(folder)
        self._chroma_thread = ThreadPoolExecutor(1, thread_name_prefix="chroma")
        self._rebuilding = asyncio.Lock()
        self._changing_model = asyncio.Lock()

    @classmethod
    @asynccontextmanager
    async def open(cls, folder: Path, texts: Texts, embedder: Embedder) -> AsyncIterator["VectorIndex"]:
        index = cls(folder, texts, embedder)
        async with AsyncExitStack() as stack:
            stack.callback(index._chroma_thread.shutdown, wait=False)
            stack.push_async_callback(index._file.close)
            stack.push_async_callback(index._on_thread, index._chroma.close)
            await index._rewind_to_last_text()
            await index._drop_stale_copies()
            yield index

    async def catch_up(self, limit: int | None = None) -> bool:
        """Embed what is new, or at most `limit` of it. True when nothing is left. Safe to cancel and to overlap."""
        if limit is None:
            async with self._rebuilding:
                while await self._embed_next(EMBED_BATCH):
                    await self._copy_if_behind()
                while await self._copy_next():
                    pass
            return True
        while limit > 0 and (embedded := await self._embed_next(min(limit, EMBED_BATCH))):
            limit -= embedded
        if not self._rebuilding.locked():
            await self._copy_if_behind()
        state = await self._file.state()
        return not (await self._texts.texts_after(state.reached, 1) or await self._copy_is_behind(state))

    async def nearest(self, vector: Vectors, limit: int) -> dict[int, float]:
        """Cosines by number, best first."""
        state = await self._state_for(vector)
        if state is None or limit < 1:
            return {}
        best, covered = await self._on_thread(lambda: self._chroma.nearest(state.epoch, vector, limit))
        while covered < state.reached:
            numbers, vectors = await self._file.after(covered, READ_BATCH)
            if not numbers:
                break
            best, covered = _best(best | _cosines(numbers, vectors, vector), limit), numbers[-1]
        return _best(best, limit)

    async def similarities(self, vector: Vectors, numbers: Collection[int]) -> dict[int, float]:
        """Cosines for those of the numbers that have a vector."""
        cosines: dict[int, float] = {}
        if await self._state_for(vector):
            wanted = list(numbers)
            for start in range(0, len(wanted), READ_BATCH):
                cosines |= _cosines(*await self._file.among(wanted[start : start + READ_BATCH]), vector)
        return cosines

    async def erase(self, numbers: Collection[int]) -> None:
        """Afterwards these vectors are in no file, and are never made again. If it is cut short, call it again."""
        await self._file.erase(numbers)
        await self._drop_stale_copies()  # A delete in Chroma would leave the bytes behind.
        await self._file.scrub()

    async def reset(self) -> None:
        await self._start_anew("")
        await self._file.scrub()

    async def count(self) -> int:
        return await self._file.count()

    async def _embed_next(self, limit: int) -> int:
        state = await self._file.state()
        if not (state.reached or await self._texts.texts_after(0, 1)):
            return 0
        state = await self._state_of_current_model()
        rows = await self._texts.texts_after(state.reached, limit)
        if not rows:
            return 0
        vectors = await self._embedder.embed_documents([text.strip()[:EMBEDDED_CHARACTERS] or "." for _, text in rows])
        if vectors.ndim != 2 or len(vectors) != len(rows) or not vectors.size or not are_usable(vectors):
            raise ModelError("The embedding model returned unusable vectors. Check MODEL_EMBEDDING.")
        if state.dimensions in (0, vectors.shape[1]):
            await self._file.add(state, [number for number, _ in rows], vectors)
        else:
            await self._start_anew(state.model)
        return len(rows)

    async def _state_of_current_model(self) -> State:
        model = await self._embedder.identity()
        async with self._changing_model:
            if (state := await self._file.state()).model == model:
                return state
            await self._start_anew(model)
            return await self._file.state()

    async def _state_for(self, vector: Vectors) -> State | None:
        """None if no stored vector compares with this one."""
        state = await self._file.state()
        if state.reached:
            with suppress(ModelError):
                state = await self._state_of_current_model()
        return state if state.dimensions == len(vector) else None

    async def _start_anew(self, model: str) -> None:
        await self._file.clear(model)
        await self._drop_stale_copies()

    async def _rewind_to_last_text(self) -> None:
        """A store that was restored or begun anew will hand out its later numbers again."""
        low, high = 0, (await self._file.state()).reached
        if not high or await self._texts.texts_after(high - 1, 1):
            return
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if await self._texts.texts_after(middle, 1) else (low, middle)
        await self._file.rewind(low)

    async def _copy_is_behind(self, state: State) -> bool:
        """Comparing less than a batch one by one is quicker than a write to Chroma, let alone importing it."""
        return await self._file.count(self._chroma.reached(state.epoch), COPY_BATCH) == COPY_BATCH

    async def _copy_if_behind(self) -> None:
        if await self._copy_is_behind(await self._file.state()):
            await self._copy_next()

    async def _copy_next(self) -> bool:
        """False when there is no more to copy, or Chroma can't take it."""
        epoch = await self._drop_stale_copies()
        if not await self._file.count(at_most=1) or not await self._on_thread(lambda: self._chroma.open(epoch)):
            return False
        after = self._chroma.reached(epoch)
        numbers, vectors = await self._file.after(after, COPY_BATCH)
        return bool(numbers) and await self._on_thread(lambda: self._chroma.add(epoch, after, numbers, vectors))

    async def _drop_stale_copies(self) -> str:
        # Nothing is awaited between the reading and the queueing, so Chroma's thread sees the epochs in order.
        epoch = (await self._file.state()).epoch
        await self._on_thread(lambda: self._chroma.keep_only(epoch))
        return epoch

    async def _on_thread(self, work: Callable[[], Result]) -> Result:
        return await asyncio.shield(asyncio.get_running_loop().run_in_executor(self._chroma_thread, work))


def _cosines(numbers: list[int], vectors: Vectors, vector: Vectors) -> dict[int, float]:
    if vectors.shape[1] != len(vector):
        return {}
    # Not `@`: BLAS would wake a pool of threads for this small job.
    return dict(zip(numbers, np.einsum("ij,j->i", vectors, vector).tolist(), strict=True))


def _best(cosines: dict[int, float], limit: int) -> dict[int, float]:
    return dict(heapq.nlargest(limit, cosines.items(), key=lambda pair: pair[1]))
