# `hivecrawl serve`, with Chromium. docs/serve.md says how to run it.
FROM python:3.13-slim-trixie

RUN apt-get update \
    && apt-get install -y --no-install-recommends chromium chromium-sandbox tini \
    && rm -rf /var/lib/apt/lists/*

COPY pyproject.toml setup.py README.md /tmp/source/
COPY hivecrawl /tmp/source/hivecrawl
RUN pip install --no-cache-dir '/tmp/source[serve,browser]' && rm -rf /tmp/source

RUN useradd --create-home --uid 10001 hivecrawl && install -d -o hivecrawl /data
USER 10001
WORKDIR /home/hivecrawl
VOLUME /data
EXPOSE 3002

HEALTHCHECK --interval=30s --timeout=10s --start-period=30s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 3002, timeout=5); c.request('GET', '/health'); assert c.getresponse().status == 200"]

# tini reaps Chromium's processes. Words after the image's name are further flags.
ENTRYPOINT ["tini", "--", "hivecrawl", "serve", "--host", "0.0.0.0", "--library", "/data"]
