# From the repository's root:
#   docker build -f deploy/Dockerfile --target cpu  -t earmuff:cpu  .
#   docker build -f deploy/Dockerfile --target cuda -t earmuff:cuda .

# The full image has the compiler that Faust needs on ARM, where it has no wheel.
FROM python:3.11-bookworm AS source
RUN python -m venv /opt/uv && /opt/uv/bin/pip install --no-cache-dir uv && python -m venv --without-pip /opt/earmuff
ENV UV_NO_CACHE=1 UV_COMPILE_BYTECODE=1
WORKDIR /source
COPY pyproject.toml README.md LICENSE ./
COPY models models
COPY worker worker
COPY training training

FROM source AS install-cpu
RUN /opt/uv/bin/uv pip install --python /opt/earmuff .

# torch brings its own CUDA libraries; the host gives only the driver.
FROM source AS install-cuda
RUN /opt/uv/bin/uv pip install --python /opt/earmuff '.[gpu]'

FROM python:3.11-slim-bookworm AS service
# torch looks up the user's name, and this user has no entry in /etc/passwd.
ENV PATH=/opt/earmuff/bin:$PATH HOME=/tmp USER=earmuff EARMUFF_HTTP=0.0.0.0:8000 EARMUFF_LOG_FORMAT=json
USER 10001:10001
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=5s --start-period=60s \
    CMD python -c "import sys, urllib.request as r; r.urlopen(sys.argv[1])" "http://127.0.0.1:${EARMUFF_HTTP##*:}/healthz"
ENTRYPOINT ["earmuff"]
CMD ["worker"]

FROM service AS cuda
ENV EARMUFF_DEVICE=cuda NVIDIA_DRIVER_CAPABILITIES=compute,utility
COPY --from=install-cuda /opt/earmuff /opt/earmuff

FROM service AS cpu
ENV EARMUFF_DEVICE=cpu
COPY --from=install-cpu /opt/earmuff /opt/earmuff
