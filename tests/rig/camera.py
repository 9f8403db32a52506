"""A video file in the camera's place."""

import cv2
import numpy as np


def film(path, picture):
    """Like a camera's, its first frames are dark."""
    frame = cv2.cvtColor(np.asarray(picture.convert("RGB")), cv2.COLOR_RGB2BGR)
    video = cv2.VideoWriter(str(path), cv2.VideoWriter_fourcc(*"FFV1"), 10, picture.size)
    for each in [frame * 0] * 5 + [frame] * 15:
        video.write(each)
    video.release()
    return str(path)
