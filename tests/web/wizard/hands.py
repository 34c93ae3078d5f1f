import cv2


def with_arm(image):
    """An arm that reaches in from the bottom edge to the middle."""
    height, width = image.shape[:2]
    return cv2.line(image.copy(), (width // 3, height), (width // 2, height // 2), (120, 150, 215), height // 7)
