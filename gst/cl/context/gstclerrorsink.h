/* How a memory that cannot be mapped tells the element that wrote it. Whoever
 * maps gets no reason from GStreamer, and may even carry on. Thread-safe. */
#pragma once

#include <glib-object.h>

G_BEGIN_DECLS

typedef struct _GstCLAlarm GstCLAlarm;

typedef void (
    *GstCLAlarmFunc) (gpointer owner, gpointer data, const GError *error);

/* @func is called only while the GObject @owner lives. */
GstCLAlarm *gst_cl_alarm_new (gpointer owner, GstCLAlarmFunc func,
    gpointer data);

/* Makes @slot hold a reference to @alarm. Either may be NULL. */
void gst_cl_alarm_replace (GstCLAlarm **slot, GstCLAlarm *alarm);

/* Memories outlive the run that made them, and must not disturb the next. */
void gst_cl_alarm_silence (GstCLAlarm *alarm);

void gst_cl_alarm_raise (GstCLAlarm *alarm, const GError *error);

G_END_DECLS
