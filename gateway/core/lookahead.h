// Between two visits a client's state leaves the cache, so it is fetched while the clients before it are
// served. Each step reads only what an earlier one fetched. None changes anything.
#pragma once

#include "gateway/core/links/client.h"

void lookahead_upkeep(const client_t *client);

// The steps before a payload is received, from the earliest.
void lookahead_upstream(const client_t *client);
void lookahead_flight(const client_t *client);

// The steps before foci are moved.
void lookahead_foci(const client_t *client);
void lookahead_followed_id(const client_t *client);
void lookahead_followed(const client_t *client);

// The steps before a turn. Each asks for about as much as a core can fetch at once. The two largest are
// taken twice, a turn apart: to the second level, and then to the first.
void lookahead_client(amb_cache_level_t level, const client_t *client);
void lookahead_channel(const client_t *client);
void lookahead_view(amb_cache_level_t level, const client_t *client);
void lookahead_baselines(const client_t *client);
void lookahead_connection(const client_t *client);
