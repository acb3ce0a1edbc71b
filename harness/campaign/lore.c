#include "campaign/lore.h"

#include "base/cache.h"
#include "reports/results/results.h"

enum { PER_SHAPE = 12, MOST_KEYS = 20000 };

static const char shelf[] = "learnt";

static json_t *read_saved(sw_hash key)
{
    sw_text text = { 0 };
    json_t *saved = sw_cache_get(shelf, key, &text) ? json_loadb(text.data, text.size, 0, NULL) : NULL;
    sw_text_close(&text);
    if (json_is_object(saved))
        return saved;
    json_decref(saved);
    return json_object();
}

void sw_lore_open(sw_lore *lore, const sw_device_info *facts, bool fresh)
{
    *lore = (sw_lore){ .key = sw_hash_start() };
    sw_hash_string(&lore->key, sw_backend_name(facts->backend));
    sw_hash_string(&lore->key, facts->name);
    sw_hash_bytes(&lore->key, &facts->sms, sizeof facts->sms);
    lore->known = fresh ? json_object() : read_saved(lore->key);
}

static void keep(sw_lore *lore, sw_hash key, json_t *settings, size_t most)
{
    char name[SW_HASH_HEX];
    sw_hash_hex(key, name);
    json_t *list = json_object_get(lore->known, name);
    list = json_is_array(list) ? json_incref(list) : json_array();
    json_array_append(list, settings);
    while (json_array_size(list) > most)
        json_array_remove(list, 0);
    json_object_del(lore->known, name); /* so that it moves to the newest end */
    json_object_set_new(lore->known, name, list);
    lore->changed = true;
}

void sw_lore_learn(sw_lore *lore, const sw_subject *subject)
{
    if (!subject->elite_count || !subject->elites[0].yield.sightings)
        return;
    json_t *settings = sw_stress_to_json(&subject->elites[0].stress, &subject->program.layout);
    keep(lore, subject->identity, settings, 1);
    keep(lore, subject->shape, settings, PER_SHAPE);
    json_decref(settings);
}

bool sw_lore_recall(const sw_lore *lore, sw_hash key, uint32_t pick, sw_stress *out)
{
    char name[SW_HASH_HEX];
    sw_hash_hex(key, name);
    const json_t *list = json_object_get(lore->known, name);
    return json_array_size(list) &&
           sw_stress_from_json(json_array_get(list, pick % json_array_size(list)), out);
}

void sw_lore_close(sw_lore *lore)
{
    json_t *all = lore->changed ? read_saved(lore->key) : NULL;
    if (json_object_update(all, lore->known) == 0) {
        while (json_object_size(all) > MOST_KEYS)
            json_object_del(all, json_object_iter_key(json_object_iter(all)));
        sw_text text = { 0 };
        sw_json_put(&text, all);
        if (!text.failed)
            sw_cache_put(shelf, lore->key, &text);
        sw_text_close(&text);
    }
    json_decref(all);
    json_decref(lore->known);
}
