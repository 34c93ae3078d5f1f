"""The routes about past games and their evidence."""

from fastapi import APIRouter

router = APIRouter()
