# docker build -t tumble .
# docker run --rm -v tumble:/var/lib/tumble -p 7777:7777/udp -p 7780:7780 -p 7780:7780/udp tumble --guests
FROM debian:12-slim AS build
WORKDIR /src/tumble
COPY debian debian
RUN apt-get update && apt-get build-dep -y --no-install-recommends ./
COPY . .
RUN dpkg-buildpackage -b -us -uc

FROM debian:12-slim
# Not RUN --mount, which needs BuildKit.
COPY --from=build /src/tumble_*.deb /tmp/
RUN apt-get update && apt-get install -y --no-install-recommends /tmp/tumble_*.deb curl && \
    rm -r /tmp/tumble_*.deb /var/lib/apt/lists/* && install -d -o 10000 -g 10000 /var/lib/tumble
USER 10000:10000
# Players' data is in tumble.db here, unless TUMBLE_DATA says otherwise. Name the volume to keep it.
VOLUME /var/lib/tumble
WORKDIR /var/lib/tumble
ENV TUMBLE_LISTEN=0.0.0.0:7777
ENV TUMBLE_WEB=0.0.0.0:7780
ENV TUMBLE_ADMIN=0.0.0.0:7778
ENV TUMBLE_ADMIN_TOKEN_FILE=/var/lib/tumble/admin-token
EXPOSE 7777/udp 7778 7780 7780/udp
HEALTHCHECK --interval=10s --start-period=30s CMD ["curl", "-fsS", "--max-time", "5", "http://127.0.0.1:7778/healthz"]
ENTRYPOINT ["tumbled"]
