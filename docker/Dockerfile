# Targets: cpu, lab and job (the default). Build from the repository's root; see docs/docker.md.
ARG RAPIDS=26.10-cuda13-py3.12
ARG PYTHON=3.12


# One wheel serves every image, whatever its Python. It needs glibc 2.35, as in Ubuntu 22.04.
FROM python:${PYTHON}-bookworm AS wheel
COPY . /source
RUN GPUCOMMUNITY_REQUIRE_CPU=1 python -m pip wheel --no-cache-dir --no-deps -w /wheels /source


FROM python:${PYTHON}-slim-bookworm AS cpu
COPY --from=wheel /wheels /wheels
RUN python -m pip install --no-cache-dir "$(echo /wheels/*.whl)[dask]"
# `docker run --user` leaves no home to keep a cache in.
ENV MPLCONFIGDIR=/tmp/matplotlib
USER 1001
WORKDIR /data
ENTRYPOINT ["gpucommunity"]
CMD ["--help"]


# RAPIDS and Dask come with the base, so no extra is installed.
FROM rapidsai/base:${RAPIDS} AS gpu
# The base keeps Python to the group conda, which `docker run --user` leaves.
USER 0
RUN find /opt/conda ! -type l ! -perm -o=r -exec chmod o+rX {} +
USER 1001
COPY --from=wheel /wheels /wheels
RUN python -m pip install --no-cache-dir /wheels/*.whl
# The base's entrypoint would activate conda, but it also prints a notice on standard output.
ENV CONDA_PREFIX=/opt/conda CUPY_CACHE_DIR=/tmp/cupy MPLCONFIGDIR=/tmp/matplotlib


FROM gpu AS lab
RUN python -m pip install --no-cache-dir "jupyterlab==4.*"
COPY --chown=rapids:conda notebooks /home/rapids/notebooks
WORKDIR /home/rapids/notebooks
EXPOSE 8888
# Jupyter makes a token at each start. Publish the port on 127.0.0.1 only.
ENTRYPOINT ["jupyter-lab", "--no-browser"]
CMD ["--ip=0.0.0.0", "--port=8888"]


FROM gpu AS job
WORKDIR /data
ENTRYPOINT ["gpucommunity"]
CMD ["--help"]
