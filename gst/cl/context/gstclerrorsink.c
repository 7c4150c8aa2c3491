#include "gstclerrorsink.h"

struct _GstCLAlarm
{
  GWeakRef owner;
  GstCLAlarmFunc func;
  gpointer data;
};

GstCLAlarm *
gst_cl_alarm_new (gpointer owner, GstCLAlarmFunc func, gpointer data)
{
  GstCLAlarm *alarm = g_atomic_rc_box_new0 (GstCLAlarm);

  g_weak_ref_init (&alarm->owner, owner);
  alarm->func = func;
  alarm->data = data;
  return alarm;
}

static void
alarm_clear (gpointer alarm)
{
  g_weak_ref_clear (&((GstCLAlarm *) alarm)->owner);
}

void
gst_cl_alarm_replace (GstCLAlarm **slot, GstCLAlarm *alarm)
{
  if (alarm != NULL)
    alarm = g_atomic_rc_box_acquire (alarm);
  if (*slot != NULL)
    g_atomic_rc_box_release_full (*slot, alarm_clear);
  *slot = alarm;
}

void
gst_cl_alarm_silence (GstCLAlarm *alarm)
{
  g_weak_ref_set (&alarm->owner, NULL);
}

void
gst_cl_alarm_raise (GstCLAlarm *alarm, const GError *error)
{
  g_autoptr (GObject) owner = g_weak_ref_get (&alarm->owner);

  if (owner != NULL)
    alarm->func (owner, alarm->data, error);
}
