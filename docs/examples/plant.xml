<!-- A made-up, model-labelled test set for the tutorial. -->
<corpus lang="english">
<lexelt item="plant.n">
<instance id="plant.1">
<answer instance="plant.1" senseid="plant%1:06:01::"/>
<context>The <head>plant</head> assembles trucks and employs most of the town.</context>
</instance>
<instance id="plant.2">
<answer instance="plant.2" senseid="plant%1:06:01::"/>
<context>Owners of the paper <head>plant</head> were fined for polluting the river.</context>
</instance>
<instance id="plant.3">
<answer instance="plant.3" senseid="plant%1:06:01::"/>
<context>Two more battery <head>plants</head> will open next year.</context>
</instance>
<instance id="plant.4">
<answer instance="plant.4" senseid="plant%1:06:01::"/>
<context>The night shift at the <head>plant</head> starts at ten.</context>
</instance>
<instance id="plant.5">
<answer instance="plant.5" senseid="plant%1:03:00::"/>
<context>The <head>plant</head> has long roots and small yellow flowers.</context>
</instance>
<instance id="plant.6">
<answer instance="plant.6" senseid="plant%1:03:00::"/>
<context>Goats will eat almost any <head>plant</head> that they find.</context>
</instance>
<instance id="plant.7">
<answer instance="plant.7" senseid="plant%1:03:00::"/>
<context>These <head>plants</head> lose very little water through their leaves.</context>
</instance>
<instance id="plant.8">
<answer instance="plant.8" senseid="plant%1:03:00::"/>
<context>Move the <head>plant</head> to a larger pot in spring.</context>
</instance>
</lexelt>
</corpus>
