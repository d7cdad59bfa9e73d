# `toplex serve`, with no torch and no Rasa. docs/deployment.md shows how to run it.
FROM python:3.13-slim AS build
RUN python -m venv /opt/venv
ENV PATH=/opt/venv/bin:$PATH
WORKDIR /src
# The dependencies come first, so that a change to the code keeps their layer.
COPY pyproject.toml ./
# The versions are those in pyproject.toml, which the linter cannot see.
# hadolint ignore=DL3013
RUN pip install --no-cache-dir pip==25.3 && pip install --no-cache-dir --group serve
COPY README.md LICENSE ./
COPY rasa_toplex ./rasa_toplex
RUN pip install --no-cache-dir --no-deps .

FROM python:3.13-slim
COPY --from=build /opt/venv /opt/venv
ENV PATH=/opt/venv/bin:$PATH HOME=/app
# Group 0 may write too, for platforms that choose the user themselves.
RUN install -d -o 1001 -g 0 -m 775 /app /app/models
WORKDIR /app
USER 1001
EXPOSE 5006
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 5006); c.request('GET', '/ready'); assert c.getresponse().status == 200"]
ENTRYPOINT ["toplex", "serve", "--host", "0.0.0.0"]
CMD ["models"]
