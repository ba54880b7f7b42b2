"""The asyncio shell around the tick."""
