from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("interviews", "0003_marks"), ("privacy", "0002_carry_over_approvals")]

    operations = [migrations.RemoveField(model_name="interview", name="approved")]
