"""A shim for tools that still call setup.py; pyproject.toml holds the settings."""

from setuptools import setup

setup()
