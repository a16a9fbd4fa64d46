#include "sandbox/vm/snapshot.h"

#include "sandbox/vm/hardware.h"

/* Each takes as much disk as its guest had memory in use. */
#define UNUSED_KEPT 4
/* A serial port takes about as long for this as a restore does. Beyond it, a boot soon wins. */
#define SERIAL_BYTES_LIMIT (32 << 10)

struct kf_vm_shelf {
	GQueue snapshots; /* the most recently used first */
	kf_waiters waiters;
};

static void free_snapshot(void *data)
{
	kf_vm_snapshot *snapshot = data;

	kf_scratch_remove(snapshot->home);
	g_free(snapshot->home);
	g_free(snapshot->key);
	json_decref(snapshot->stored);
	json_decref(snapshot->boot);
	g_free(snapshot);
}

static void free_shelf(void *data)
{
	kf_vm_shelf *shelf = data;

	g_queue_clear_full(&shelf->snapshots, free_snapshot);
	g_free(shelf);
}

static kf_vm_shelf *shelf_of(GData **state)
{
	if (!g_datalist_get_data(state, "vm-shelf"))
		g_datalist_set_data_full(state, "vm-shelf", g_new0(kf_vm_shelf, 1), free_shelf);
	return g_datalist_get_data(state, "vm-shelf");
}

static bool can_deliver(const kf_vm_snapshot *snapshot, const json_t *files)
{
	json_int_t missing = 0;

	kf_json_each(file, files)
		if (!json_object_get(snapshot->stored, kf_json_string(file, "Id")))
			missing += kf_json_int(file, "Size");
	return missing <= SERIAL_BYTES_LIMIT ||
	       kf_json_int(snapshot->boot, "Port") == KF_PORT_VIRTIO;
}

/* Prefers one that is saved. One that is still booting may turn out to suit. */
static kf_vm_snapshot *find(kf_vm_shelf *shelf, unsigned realm, const kf_vm_request *request)
{
	kf_vm_snapshot *booting = NULL;

	for (GList *link = shelf->snapshots.head; link; link = link->next) {
		kf_vm_snapshot *snapshot = link->data;

		if (snapshot->realm != realm || !g_str_equal(snapshot->key, request->key))
			continue;
		if (!snapshot->boot)
			booting = snapshot;
		else if (can_deliver(snapshot, json_object_get(request->job, "Files")))
			return snapshot;
	}
	return booting;
}

static kf_vm_snapshot *new_snapshot(kf_vm_shelf *shelf, const kf_vm_pool *pool, unsigned realm,
				    const kf_vm_request *request, GError **error)
{
	char *home = kf_scratch_add_folder(kf_vm_pool_scratch(pool), error);

	if (!home)
		return NULL;

	kf_vm_snapshot *snapshot = g_new0(kf_vm_snapshot, 1);
	*snapshot = (kf_vm_snapshot){ home,  json_object(),          NULL,
				      shelf, g_strdup(request->key), realm,
				      0 };
	kf_json_each(file, json_object_get(request->job, "Files"))
		json_object_set_new(snapshot->stored, kf_json_string(file, "Id"), json_true());
	return snapshot;
}

kf_vm_snapshot *kf_vm_snapshot_take(GData **state, const kf_vm_pool *pool,
				    const kf_vm_helper *helper, const kf_vm_request *request,
				    GError **error)
{
	kf_vm_shelf *shelf = shelf_of(state);
	unsigned realm = kf_vm_helper_realm(helper);
	kf_vm_snapshot *snapshot;

	while ((snapshot = find(shelf, realm, request)) && !snapshot->boot)
		if (!kf_waiters_wait(&shelf->waiters, KF_NEVER, error))
			return NULL;
	if (!snapshot)
		snapshot = new_snapshot(shelf, pool, realm, request, error);
	if (!snapshot)
		return NULL;

	snapshot->users++;
	g_queue_remove(&shelf->snapshots, snapshot);
	if (snapshot->boot || request->save)
		g_queue_push_head(&shelf->snapshots, snapshot);
	return snapshot;
}

void kf_vm_snapshot_complete(kf_vm_snapshot *snapshot, json_t *boot)
{
	snapshot->boot = json_incref(boot);
	kf_waiters_wake(&snapshot->shelf->waiters);
}

static void drop(kf_vm_snapshot *snapshot)
{
	g_queue_remove(&snapshot->shelf->snapshots, snapshot);
	kf_waiters_wake(&snapshot->shelf->waiters);
	free_snapshot(snapshot);
}

static void drop_oldest(kf_vm_shelf *shelf)
{
	unsigned unused = 0;

	for (GList *link = shelf->snapshots.head; link; link = link->next) {
		kf_vm_snapshot *snapshot = link->data;

		if (!snapshot->users && ++unused > UNUSED_KEPT) {
			drop(snapshot);
			return;
		}
	}
}

void kf_vm_snapshot_return(kf_vm_snapshot *snapshot)
{
	snapshot->users--;
	if (snapshot->boot)
		drop_oldest(snapshot->shelf);
	else
		drop(snapshot);
}
