"""The camera's picture as it is, for `referee doctor`: drawn calls would pass for sharp edges."""

import cv2
from fastapi import APIRouter, Depends, HTTPException, Response

from referee.language import tr
from referee.web.access import player
from referee.web.match_thread import Referee

router = APIRouter(prefix="/api", tags=["table"])


@router.get("/picture/plain", dependencies=[Depends(player)], response_class=Response)
def plain_picture(live: Referee) -> Response:
    """The latest frame at full size with nothing drawn on, as a JPEG."""
    if (frame := live.frame) is None:
        raise HTTPException(404, tr("The camera has sent no picture yet; check that it is plugged in."))
    jpeg = cv2.imencode(".jpg", frame.image, [cv2.IMWRITE_JPEG_QUALITY, 95])[1].tobytes()
    return Response(jpeg, media_type="image/jpeg", headers={"Cache-Control": "no-store"})
