"""Takes an upload, which is the request's whole body, without holding it in memory."""

import asyncio
from typing import Annotated, BinaryIO

from fastapi import Query, Request
from starlette.requests import ClientDisconnect

from referee.errors import RefereeError
from referee.language import tr

FileName = Annotated[str, Query(min_length=1, max_length=255, description="The file's own name, with its suffix.")]
RAW_BODY = {"requestBody": {"required": True, "content": {"application/octet-stream": {}}}}


async def receive(request: Request, file: BinaryIO, name: str) -> None:
    try:
        async for chunk in request.stream():
            await asyncio.to_thread(file.write, chunk)
        await asyncio.to_thread(file.seek, 0)
    except ClientDisconnect as error:
        raise RefereeError(tr("Only part of {name} arrived; send it again.", name=name)) from error
    except OSError as error:
        raise RefereeError(
            tr("Cannot store {name} ({cause}); free some space.", name=name, cause=error.strerror)
        ) from error
