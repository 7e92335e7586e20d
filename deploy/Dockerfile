# docker build --file deploy/Dockerfile --tag mediawatch .
FROM python:3.13-slim-trixie AS build

# `cpu` leaves out NVIDIA's libraries. For a GPU, name a CUDA build, such as cu132.
ARG TORCH_BACKEND=cpu
WORKDIR /source
COPY constraints.txt pyproject.toml ./
RUN pip install --no-cache-dir --constraint constraints.txt uv \
    && python -m venv /opt/mediawatch \
    && uv pip install --python /opt/mediawatch --no-cache --compile-bytecode \
        --torch-backend "$TORCH_BACKEND" --constraint constraints.txt --requirement pyproject.toml
COPY . .
RUN uv pip install --python /opt/mediawatch --no-cache --compile-bytecode --no-deps .


FROM python:3.13-slim-trixie

# Process 1 ignores the alarm that ends a stuck agent, so tini takes that place.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends tini \
    && rm -r /var/lib/apt/lists/* \
    && groupadd --gid 10001 mediawatch \
    && useradd --uid 10001 --gid 10001 --create-home mediawatch \
    && install --directory --owner 10001 --group 10001 /data
COPY --from=build /opt/mediawatch /opt/mediawatch

USER 10001:10001
ENV PATH=/opt/mediawatch/bin:$PATH
RUN mediawatch download

ENV MEDIAWATCH_HOME=/data \
    MEDIAWATCH_CONSOLE__HOST=0.0.0.0 \
    MEDIAWATCH_CONSOLE__PORT=8080
WORKDIR /data
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["tini", "--", "mediawatch"]
CMD ["up"]
