FROM node:22-bookworm-slim AS build
WORKDIR /source
COPY . .
RUN npm pack --pack-destination /tmp

FROM node:22-bookworm-slim
COPY --from=build /tmp/das-ingest-*.tgz /tmp/
WORKDIR /opt/das
# The optional drivers, at the versions that das names as its peers.
RUN npm install --ignore-scripts /tmp/das-ingest-*.tgz \
  && npm install --ignore-scripts $(node --print "Object.entries(require('das-ingest/package.json').peerDependencies).map((peer) => peer.join('@')).join(' ')") \
  && npm cache clean --force \
  && install --directory --owner node /workspace
ENV PATH=/opt/das/node_modules/.bin:$PATH
USER node
WORKDIR /workspace
ENTRYPOINT ["das"]
CMD ["run"]
