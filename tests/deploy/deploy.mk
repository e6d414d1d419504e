# Checks that need programs which `make test` does not install. Each script's first lines name them.
.PHONY: check-image check-kubernetes check-compose
check-image:
	tests/deploy/image.sh
check-kubernetes:
	tests/deploy/kubernetes.sh
COMPOSE ?= docker compose
check-compose:
	$(COMPOSE) --file deploy/compose.yaml --profile '*' config --quiet
