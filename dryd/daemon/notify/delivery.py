"""What the notifier's child process runs. No error's text leaves here: it may hold a credential."""

import urllib.request


def deliver(url: str, title: str, body: str, urgent: bool) -> bool:
    import apprise

    service = apprise.Apprise()
    kind = apprise.NotifyType.WARNING if urgent else apprise.NotifyType.INFO
    try:
        text = apprise.NotifyFormat.TEXT
        return service.add(url) and bool(service.notify(body, title, kind, body_format=text))
    except Exception:
        return False


def ping(url: str) -> bool:
    try:
        with urllib.request.urlopen(url, timeout=10):
            return True
    except Exception:
        return False
