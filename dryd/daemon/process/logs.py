"""The daemon's own log: readable lines on a terminal, and JSON anywhere else."""

import sys

import structlog


def configure_logging() -> None:
    renderers: list[structlog.typing.Processor] = [structlog.dev.ConsoleRenderer(pad_event_to=12)]
    if not sys.stderr.isatty():
        json_lines = structlog.processors.JSONRenderer(ensure_ascii=False)
        renderers = [structlog.processors.format_exc_info, json_lines]
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            *renderers,
        ],
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
    )
