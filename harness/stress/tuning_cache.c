#include "stress/tuning_cache.h"

#include "base/cache.h"

#include <stdlib.h>
#include <string.h>

enum { PER_SHAPE = 12, MOST_KEYS = 20000 };

static const char subfolder[] = "learnt";

static json_t *read_saved(sw_hash key)
{
    sw_text text = { 0 };
    json_t *saved = sw_cache_get(subfolder, key, &text) ? json_loadb(text.data, text.size, 0, NULL) : NULL;
    sw_text_close(&text);
    if (json_is_object(saved))
        return saved;
    json_decref(saved);
    return json_object();
}

void sw_tuning_cache_open(sw_tuning_cache *cache, const sw_device_info *info, bool fresh)
{
    *cache = (sw_tuning_cache){ .key = sw_hash_start() };
    sw_hash_string(&cache->key, sw_backend_name(info->backend));
    sw_hash_string(&cache->key, info->name);
    sw_hash_bytes(&cache->key, &info->sms, sizeof info->sms);
    cache->known = fresh ? json_object() : read_saved(cache->key);
}

static void keep(sw_tuning_cache *cache, sw_hash key, json_t *settings, size_t most)
{
    char name[SW_HASH_HEX];
    sw_hash_hex(key, name);
    json_t *list = json_object_get(cache->known, name);
    list = json_is_array(list) ? json_incref(list) : json_array();
    json_array_append(list, settings);
    while (json_array_size(list) > most)
        json_array_remove(list, 0);
    json_object_del(cache->known, name); /* so that it moves to the newest end */
    json_object_set_new(cache->known, name, list);
    cache->changed = true;
}

void sw_tuning_cache_put(sw_tuning_cache *cache, const sw_tuning *tuning)
{
    if (!tuning->best_count || !tuning->best[0].stats.sightings)
        return;
    json_t *settings = sw_stress_to_json(&tuning->best[0].stress, tuning->layout);
    keep(cache, tuning->identity, settings, 1);
    keep(cache, tuning->shape, settings, PER_SHAPE);
    json_decref(settings);
}

bool sw_tuning_cache_get(const sw_tuning_cache *cache, sw_hash key, uint32_t pick, sw_stress *out)
{
    char name[SW_HASH_HEX];
    sw_hash_hex(key, name);
    const json_t *list = json_object_get(cache->known, name);
    return json_array_size(list) &&
           sw_stress_from_json(json_array_get(list, pick % json_array_size(list)), out);
}

void sw_tuning_cache_close(sw_tuning_cache *cache)
{
    json_t *all = cache->changed ? read_saved(cache->key) : NULL;
    if (json_object_update(all, cache->known) == 0) {
        while (json_object_size(all) > MOST_KEYS)
            json_object_del(all, json_object_iter_key(json_object_iter(all)));
        char *text = json_dumps(all, JSON_COMPACT);
        if (text)
            sw_cache_put(subfolder, cache->key, &(sw_text){ .data = text, .size = strlen(text) });
        free(text);
    }
    json_decref(all);
    json_decref(cache->known);
}
