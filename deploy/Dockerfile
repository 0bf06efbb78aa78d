# From the top of the checkout: docker build -f deploy/Dockerfile -t depthwall:0.1.0 .
# Debian 12, or an image made from it.
ARG BASE_IMAGE=debian:12-slim
ARG MICROMAMBA_IMAGE=mambaorg/micromamba:2.3.2

FROM ${MICROMAMBA_IMAGE} AS micromamba

FROM ${BASE_IMAGE} AS builder
RUN apt-get update -qq && apt-get install -y -qq --no-install-recommends ca-certificates
COPY --from=micromamba /bin/micromamba /usr/local/bin/
# Debian's UCX has no CUDA transports, and Debian has neither NCCL nor nvcc.
RUN micromamba create --yes --quiet --prefix /opt/depthwall --override-channels --channel conda-forge \
      ucx=1.22.0=h6cc3e34_1 nccl=2.29 cuda-cudart cuda-version=13.0 && \
    micromamba create --yes --quiet --prefix /opt/cuda --override-channels --channel conda-forge \
      cuda-nvcc-impl cuda-version=13.0
COPY . /src
# By default, every GPU that Depthwall supports.
ARG CUDAARCHS
RUN CUDACXX=/opt/cuda/bin/nvcc /src/dev package

FROM ${BASE_IMAGE}
RUN --mount=type=bind,from=builder,source=/src/build/package,target=/package \
    groupadd --gid 10001 depthwall && useradd --uid 10001 --gid 10001 --home-dir /tmp depthwall && \
    apt-get update -qq && \
    apt-get install -y -qq --no-install-recommends /package/depthwall_*.deb librte-meta-mempool librte-meta-net && \
    apt-get clean && rm -rf /var/lib/apt/lists/*
COPY --from=builder /opt/depthwall /opt/depthwall
# The name sorts first, so that this UCX is found before Debian's.
RUN echo /opt/depthwall/lib >/etc/ld.so.conf.d/00-depthwall.conf && ldconfig

# NVIDIA's container toolkit brings in the driver's libraries. Where it does not, EGL goes on to Mesa.
COPY deploy/image/10_nvidia.json /usr/share/glvnd/egl_vendor.d/
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility,graphics,display

# A new volume that is mounted here takes its owner.
RUN install -d -o 10001 -g 10001 /var/lib/depthwall/archive

USER 10001:10001
WORKDIR /tmp
ENTRYPOINT ["depthwall"]
CMD ["--help"]
